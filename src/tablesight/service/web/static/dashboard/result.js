// The latest roll, large enough to read from across the table, on every open page.

import { button, fill, html } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { ROLLED } from "./log.js";

export function makeResult(element, announcer) {
  let newest;
  let shown;

  function hide() {
    shown = null;
    fill(element);
  }

  function update(log) {
    // What was logged before this page opened is no news.
    const news = newest === undefined ? [] : log.filter((entry) => entry.number > newest);
    newest = log[0]?.number ?? 0;
    if (news.length) fill(announcer, news.map(({ text, sum }) => `${text} ${sum ?? ""} `).reverse());
    const roll = news.find((entry) => entry.dice?.length && !entry.undone);
    if (roll) {
      shown = roll.number;
      fill(element, banner(roll, hide));
    } else if (news.length || !log.some((entry) => entry.number === shown)) hide();
  }

  return { update, hide };
}

function banner({ dice, text, sum, rolled }, hide) {
  const die = ({ label, sides, value }) =>
    html("li", {}, html("b", { class: `die d${sides}` }, value), html("span", {}, `${label} d${sides}`));
  return html(
    "div",
    { class: "result" },
    html("ul", { class: "dice" }, dice.map(die)),
    html("p", { class: "sum" }, sum),
    html("p", {}, text, html("span", { class: "faint" }, ROLLED[rolled] && ` (${ROLLED[rolled]})`)),
    button(icon("cross"), hide, { class: "quiet", "aria-label": "Put the result away" }),
  );
}

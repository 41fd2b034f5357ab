// What the rule set says of the whole game: whose go it is, its own buttons, and its sheets.

import { address } from "../api/client.js";
import { html } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { linkButton, row } from "../ui/parts.js";
import { firstFew } from "../ui/words.js";
import { offerList } from "./offers.js";

const NAMED = 8;
/** The sheets that are unfolded, by title, so that news doesn't fold them. */
const unfolded = new Set();

export function headlineOf(desk) {
  const { headline } = desk.state;
  if (!headline) return null;
  const names = headline.waiting.map((id) => desk.piece(id)?.name).filter(Boolean);
  const news = names.length > 1 || (names.length === 1 && !headline.text.includes(names[0]));
  return html(
    "div",
    { class: `headline ${headline.over ? "over" : ""}` },
    html("b", {}, headline.text),
    news && html("small", {}, `${desk.state.turn ? "Yet to act" : "Waiting for"}: ${firstFew(names, NAMED)}`),
    headline.over &&
      linkButton([icon("log"), "Battle report"], address("/games/open/report"), { target: "_blank" }),
  );
}

export function gameParts(desk) {
  const { offers, turn_offer, sheets } = desk.state;
  const others = offers.slice(turn_offer ? 1 : 0);
  return [others.length > 0 && row(offerList(desk, others)), sheets.map((each) => sheet(desk, each))];
}

function sheet(desk, { title, columns, rows, offers }) {
  const line = (tag, cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html(tag, {}, cell)),
    );
  const table = html(
    "table",
    {},
    html("thead", {}, line("th", columns)),
    html(
      "tbody",
      {},
      rows.map((cells) => line("td", cells)),
    ),
  );
  const ontoggle = ({ target }) => (target.open ? unfolded.add(title) : unfolded.delete(title));
  return html(
    "details",
    { class: "sheet", open: unfolded.has(title), ontoggle },
    html("summary", { "data-key": `sheet ${title}` }, title),
    rows.length > 0 &&
      html("div", { class: "rows", tabindex: 0, role: "region", "aria-label": title }, table),
    offers.length > 0 && row(offerList(desk, offers)),
  );
}

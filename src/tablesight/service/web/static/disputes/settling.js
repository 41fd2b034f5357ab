// The three ways to settle a verdict: a roll-off, a tape reading or agreement.

import { button, html } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { typedLength } from "./pickers.js";

const TOPICS = { range: "the range", sight: "sight", move: "the move" };

/** What is too close to call is laid out. The rest can be overruled too, one tap further in. */
export function settling(card, findings, units, settle) {
  const section = (finding) =>
    ways(card, finding, units, (how, keys) => settle({ topic: finding.topic, how, ...keys }));
  const decided = findings.filter(({ call }) => call);
  return [
    findings.filter(({ call }) => !call).map(section),
    decided.length > 0 && fold("We see it differently", decided.map(section)),
  ];
}

function ways({ dice }, finding, units, settle) {
  const title = `Settle ${TOPICS[finding.topic]}`;
  const labelOf = (wanted) => finding.calls.find(({ call }) => call === wanted).label;
  const stakes = dice.map(({ label }, index) => `${label} wins: ${labelOf(finding.rivals[index])}.`);
  const agree = ({ call, label }) => button(`Agree: ${label}`, () => settle("agreement", { call }));
  // The second half of a double tap would settle whatever has taken this button's place.
  const rollOff = (event) => event.detail < 2 && settle("roll-off");
  return html(
    "section",
    { class: "stack dispute-ways", "aria-label": title },
    html("h3", {}, title),
    html(
      "div",
      { class: "row" },
      button([icon("die"), "Roll off"], rollOff, { class: finding.call ? "" : "primary" }),
      html("small", { class: "faint wide" }, stakes.join(" ")),
    ),
    fold("We rolled our own dice", typedDice(dice, settle)),
    finding.tape && tapeReading(units, settle),
    html("div", { class: "row" }, finding.calls.map(agree)),
    !finding.binding &&
      html("small", { class: "faint" }, "This goes in the log, and changes nothing in play."),
  );
}

function typedDice(dice, settle) {
  const inputs = dice.map(({ sides }) =>
    html("input", { type: "number", inputmode: "numeric", min: 1, max: sides, required: true }),
  );
  const fields = dice.map(({ label }, index) => html("label", {}, html("span", {}, label), inputs[index]));
  const use = () => settle("roll-off", { dice: inputs.map((input) => input.valueAsNumber) });
  return form(use, fields, html("button", {}, "Use these dice"));
}

function tapeReading(units, settle) {
  const input = html("input", { inputmode: "decimal", required: true, autocomplete: "off" });
  return form(
    () => settle("tape", { tape: typedLength(input.value, units) }),
    html("label", {}, html("span", {}, `Our tape reads (${units})`), input),
    html("button", {}, icon("tape"), "Use the tape"),
  );
}

function form(done, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    done();
  };
  return html("form", { class: "row", onsubmit }, children);
}

function fold(summary, children) {
  return html("details", {}, html("summary", {}, summary), html("div", { class: "stack" }, children));
}

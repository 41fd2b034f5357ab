// The three ways to settle a verdict: a roll-off, a tape reading or agreement.

import { button, html, onFirstTap } from "../ui/dom.js";
import { dieInput, form, submitButton } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { folded, row } from "../ui/parts.js";
import { withUnit } from "../ui/typed.js";

const TOPICS = { range: "the range", sight: "sight", move: "the move" };

/** What is too close to call is laid out. The rest can be overruled too, one tap further in. */
export function settling(card, findings, units, settle) {
  const section = (finding) =>
    ways(card, finding, units, (how, keys) => settle({ topic: finding.topic, how, ...keys }));
  const decided = findings.filter(({ call }) => call);
  return [
    findings.filter(({ call }) => !call).map(section),
    decided.length > 0 && folded("We see it differently", decided.map(section)),
  ];
}

function ways({ dice }, finding, units, settle) {
  const title = `Settle ${TOPICS[finding.topic]}`;
  const labelOf = (wanted) => finding.calls.find(({ call }) => call === wanted).label;
  const stakes = dice.map(({ label }, index) => `${label} wins: ${labelOf(finding.rivals[index])}.`);
  const agree = ({ call, label }) => button(`Agree: ${label}`, () => settle("agreement", { call }));
  const rollOff = onFirstTap(() => settle("roll-off"));
  return html(
    "section",
    { class: "stack dispute-ways", "aria-label": title },
    html("h3", {}, title),
    row(
      button([icon("die"), "Roll off"], rollOff, { class: finding.call ? "" : "primary" }),
      html("small", { class: "faint wide" }, stakes.join(" ")),
    ),
    folded("We rolled our own dice", typedDice(dice, settle)),
    finding.tape && tapeReading(units, settle),
    row(finding.calls.map(agree)),
    !finding.binding &&
      html("small", { class: "faint" }, "This goes in the log, and changes nothing in play."),
  );
}

function typedDice(dice, settle) {
  const inputs = dice.map(dieInput);
  const fields = dice.map(({ label }, index) => html("label", {}, html("span", {}, label), inputs[index]));
  const use = () => settle("roll-off", { dice: inputs.map((input) => input.valueAsNumber) });
  return form(use, { class: "row" }, fields, submitButton("Use these dice", {}));
}

function tapeReading(units, settle) {
  const input = html("input", { required: true, autocomplete: "off" });
  return form(
    () => settle("tape", { tape: withUnit(input.value, units) }),
    { class: "row" },
    html("label", {}, html("span", {}, `Our tape reads (${units})`), input),
    submitButton([icon("tape"), "Use the tape"], {}),
  );
}

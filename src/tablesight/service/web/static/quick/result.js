// The distance, the verdicts, and what to check before believing them.

import { html } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { isRough } from "./drawing.js";

const RANGES = {
  in: ["yes", "In range"],
  out: ["no", "Out of range"],
  close: ["close", "Range is too close to call"],
};
const SIGHTS = {
  clear: ["yes", "A sees all of B"],
  cover: ["close", "B is in cover from A"],
  blocked: ["no", "A can't see B"],
};
const FIELDS = {
  length: "The length",
  width: "The width",
  thickness: "The thickness",
  height: "The height",
  z: "The terrain's height",
  range: "The range",
};

function verdict(tone, picture, text) {
  return html("p", { class: `verdict ${tone}` }, icon(picture), text);
}

function warning(text) {
  return html("p", { class: "warning" }, icon("warning"), text);
}

function sightVerdict(sight) {
  const [tone, text] = SIGHTS[sight.verdict];
  const share =
    sight.verdict === "cover" && sight.hidden ? ` (${Math.round(sight.hidden * 100)}% hidden)` : "";
  if (!sight.close) return verdict(tone, sight.verdict, text + share);
  return verdict("close", "close", `Sight is too close to call. Most likely ${text}${share}`);
}

/** The server names a field by its key, and the page by its label. */
function inPlayersWords(problem) {
  return problem.replace(/^`(?:[\w.]+\.)?(\w+)`/, (whole, key) => FIELDS[key] ?? whole);
}

function whichSide(sketch, { long_first }, { action }) {
  const answer = (label, value) =>
    action(label, () => {
      sketch.rectangle.long_first = value;
    });
  return [
    warning("The picture can't tell which side is the long one. Are the sizes on the right sides?"),
    html("div", { class: "row" }, answer("Yes", long_first), answer("No, swap them", !long_first)),
  ];
}

export function result(sketch, answer, problem, controls) {
  if (problem) return warning(inPlayersWords(problem));
  // With the sides the wrong way round a distance is far outside its bound, so none is given yet.
  if (answer?.rectangle?.sure === false) return whichSide(sketch, answer.rectangle, controls);
  if (!answer?.gap) return null;
  const { gap, sight } = answer;
  const [distance, bound] = gap.text.split(" ± ");
  const [tone, range] = RANGES[gap.range] ?? [];
  return [
    html("p", { class: "length" }, distance, html("small", {}, ` ± ${bound}, edge to edge`)),
    range && verdict(tone, tone, `${range} (${sketch.range})`),
    sight && sightVerdict(sight),
  ];
}

export function notes(sketch, answer) {
  const rough = sketch.points.filter((point) => isRough(sketch, point)).length;
  const which = rough === 1 ? "One point, in orange, is" : `${rough} points, in orange, are`;
  return [
    ...(answer?.warnings ?? []),
    rough && `${which} rough. Drag each into place with the magnifier, and the bound tightens.`,
  ]
    .filter(Boolean)
    .map(warning);
}

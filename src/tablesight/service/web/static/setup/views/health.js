// The health panel: what is wrong with the view and its cure, and how exact the table is at each place.

import { get } from "../../api/client.js";
import { chooseCamera } from "../../dashboard/cameras.js";
import { button, html, region, svg } from "../../ui/dom.js";
import { cameraHeightForm } from "../forms/settings.js";
import { Frame } from "../frame.js";
import { box, findingList, hint, lengthText, page, repeat, stack } from "../parts.js";
import { tableMap } from "../table_map.js";

const LOOK_MS = 2500;
const WORST_FIRST = ["poor", "fair", "good"];
/** Each grade's largest bound, in inches. */
const GRADES = { fine: 1 / 16, sound: 1 / 8, rough: 1 / 4, poor: Number.POSITIVE_INFINITY };

export function healthView(bench) {
  const table = tableMap(bench);
  const frame = new Frame("What the camera sees");
  const [list, legend] = [html("div"), html("div", { class: "stack" })];
  const [drawList, drawLegend] = [region(list), region(legend)];
  const height = bench.contents && cameraHeightForm(bench);

  async function look() {
    const { findings, exactness, message } = bench.state.camera
      ? await get("/health").catch((error) => error)
      : { message: "There is no picture yet. Choose a camera, or use a photo of the table." };
    const sorted = findings?.toSorted(
      (a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict),
    );
    drawList([sorted, message], () => (sorted ? findingList(sorted) : hint(message)));
    drawLegend([exactness], () => exactness && legendOf(exactness, bench.units));
    table.map.draw("marks", [exactness], () => (exactness ? heat(exactness, bench.units) : []));
  }

  function update() {
    const { picture } = bench.state;
    const unfound = Boolean(picture && !picture.extent);
    [frame.element.hidden, table.element.hidden] = [!unfound, unfound];
    if (unfound) frame.show(picture);
    table.update({ bare: true });
    height?.update();
  }

  const cures = html(
    "div",
    { class: "row" },
    button("Choose the camera", () => chooseCamera(bench.state)),
    html("a", { class: "button", href: "/lens" }, "Calibrate the lens"),
  );
  const element = page(
    "Camera health",
    "It looks again every few seconds, so you can try a cure and watch.",
    html(
      "div",
      { class: "split" },
      html("div", { class: "stack picture" }, table.element, frame.element, legend),
      stack(box("The view", list, cures), height && box(null, height.element)),
    ),
  );
  return { element, update, leave: repeat(look, LOOK_MS) };
}

function gradeOf(bound) {
  return bound === null ? "unseen" : Object.keys(GRADES).find((grade) => bound <= GRADES[grade]);
}

/** Rounded up, so that a bound never looks tighter than it is. */
function figure(bound, units) {
  return (Math.ceil(bound * (units === "cm" ? 254 : 100) - 1e-6) / 100).toFixed(2);
}

function heat({ bounds, size }, units) {
  const [width, height] = [size[0] / bounds[0].length, size[1] / bounds.length];
  return bounds.flatMap((cells, row) =>
    cells.map((bound, column) => ({
      shape: svg("rect", {
        x: column * width,
        y: row * height,
        width,
        height,
        class: `heat ${gradeOf(bound)}`,
      }),
      // Every other square, so that the figures have room on a phone.
      pin:
        (row + column) % 2
          ? null
          : {
              at: [(column + 0.5) * width, (row + 0.5) * height],
              element: html(
                "span",
                { class: "bound", "aria-hidden": "true" },
                bound === null ? "?" : figure(bound, units),
              ),
            },
    })),
  );
}

function legendOf({ bounds, range }, units) {
  const known = bounds.flat().filter((bound) => bound !== null);
  const [best, worst] = [Math.min(...known), Math.max(...known)].map(
    (bound) => `±${figure(bound, units)} ${units}`,
  );
  const words = (limit) =>
    Number.isFinite(limit)
      ? `within ${units === "in" ? `1/${1 / limit} in` : lengthText(limit, units)}`
      : "worse";
  const keys = [
    ...Object.entries(GRADES).map(([grade, limit]) => [grade, words(limit)]),
    ["unseen", "out of view"],
  ];
  return [
    known.length > 0 &&
      html(
        "p",
        {},
        `A range of ${lengthText(range, units)} is good to ${best} at the best place, and ${worst} at the worst.`,
      ),
    html(
      "ul",
      { class: "row legend" },
      keys.map(([grade, text]) => html("li", {}, html("i", { class: `heat ${grade}` }), text)),
    ),
    hint("That is the camera's share. A tag stuck on by eye, or a tapped place, adds its own."),
  ];
}

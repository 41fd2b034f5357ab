// Quick measure: joins the picture, the sketch, the panel and the server.

import { address } from "../api/client.js";
import { zoomButtons } from "../map/zoom.js";
import { byId, fill, region } from "../ui/dom.js";
import { Asker } from "./asking.js";
import { keepPhoto, watchChoosing } from "./choosing.js";
import { controlsFor, refreshWithin } from "./controls.js";
import { chosenSpan, marks, outlines } from "./drawing.js";
import { Loupe } from "./loupe.js";
import { pane, steps } from "./panes.js";
import { watchPointing } from "./pointing.js";
import { notes, result } from "./result.js";
import { Sketch } from "./sketch.js";
import { Stage } from "./stage.js";

/** Milliseconds: long enough that "4" on the way to "48" isn't measured. */
const TYPING = 400;

const regions = Object.fromEntries(["result", "steps", "pane", "notes"].map((id) => [id, region(byId(id))]));

const sketch = new Sketch();
const asker = new Asker(sketch, draw, sendAgain);
const controls = controlsFor(sketch, changed);
const stage = new Stage(byId("surface"), drawMarks);
const loupe = new Loupe(byId("loupe"), stage, {
  nudge(step, spread) {
    if (sketch.chosen) sketch.nudge(sketch.chosen, step, spread);
    changed();
  },
  next() {
    sketch.chooseNext(sketch.points);
    changed();
  },
  remove() {
    sketch.removeChosen();
    changed();
  },
});
let photo;
let hovered = null;
let typing;

function changed(isTyping = false) {
  clearTimeout(typing);
  if (isTyping) typing = setTimeout(() => asker.ask(), TYPING);
  else asker.ask();
  draw();
}

function draw() {
  const answer = asker.reply?.answer;
  const { picture, step, model, obstacle, models, obstacles } = sketch;
  const shown = [answer?.gap, answer?.sight, answer?.rectangle?.sure, answer?.rectangle?.long_first];
  regions.result([shown, asker.problem, asker.reply?.question.range], () => result(sketch, asker, controls));
  byId("result").setAttribute("aria-busy", asker.behind);
  regions.steps(picture.calibrated, () => steps(sketch, controls));
  const subject = [models.indexOf(model), obstacles.indexOf(obstacle), obstacles.length];
  regions.pane([step, subject], () => pane(sketch, controls, () => asker.reply?.answer));
  regions.notes([answer?.warnings, sketch.rough.length], () => notes(sketch, answer, controls));
  refreshWithin(byId("panel"));
  const sides = answer?.rectangle?.sides;
  // A swap that no camera fits leaves no answer, and must still be undone.
  byId("swap").hidden = sides ? sides[0].text === sides[1].text : sketch.rectangle.long_first === null;
  fill(stage.outlines, outlines(sketch, asker.reply));
  drawMarks();
}

function drawMarks() {
  if (!sketch.picture) return;
  fill(stage.marks, marks(stage, sketch, asker.reply));
  drawLoupe();
}

function drawLoupe() {
  const { chosen, picture } = sketch;
  if (hovered) loupe.show(hovered, picture.size);
  else if (chosen) loupe.show([chosen.x, chosen.y], picture.size, chosenSpan(sketch, asker.reply));
  else loupe.show(stage.pictureFromViewport(stage.viewport.centre), picture.size);
}

/** The server keeps only a few pictures, and none over a restart. The taps are still good. */
async function sendAgain() {
  const { picture } = sketch;
  const again = photo && (await keepPhoto(photo).catch(() => null));
  if (again) picture.id = again.id;
  return Boolean(again);
}

watchChoosing((picture, file) => {
  const before = sketch.picture;
  // A camera stays where it is, so the corners and the terrain of its last frame still hold.
  const sameCamera = !file && !photo && before?.calibrated === picture.calibrated;
  if (sameCamera && String(before.size) === String(picture.size)) sketch.picture = picture;
  else sketch.begin(picture);
  photo = file;
  asker.forget();
  stage.show(address(`/quick/pictures/${picture.id}`), picture.size);
  changed();
  stage.surface.focus({ focusVisible: false });
});

watchPointing(stage, sketch, {
  changed,
  look(pixel) {
    hovered = pixel;
    drawLoupe();
  },
});

byId("swap").addEventListener("click", () => {
  sketch.rectangle.long_first = !(sketch.rectangle.long_first ?? asker.reply.answer.rectangle.long_first);
  changed();
});

byId("stage").append(zoomButtons(stage.viewport, "Show the whole picture"));

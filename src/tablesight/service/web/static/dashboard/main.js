// Wires the dashboard together.

import { follow } from "../api/stream.js";
import { sendPhoto } from "../phones/photo.js";
import { html, region } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { complain } from "../ui/toast.js";
import { drawBoard, makeBoard } from "./board.js";
import { chooseCamera } from "./cameras.js";
import { Desk } from "./desk.js";
import { openMenu, tableButtons } from "./menu.js";
import { trouble } from "./notices.js";
import { offerButtons } from "./offers.js";
import { makePanel } from "./panel.js";
import { makeResult } from "./result.js";
import { makeUnfound } from "./unfound.js";

const part = (id) => document.getElementById(id);
const desk = new Desk(draw);
const map = makeBoard(desk, part("map"));
const result = makeResult(part("result"), part("announcer"));
const drawPanel = makePanel(desk, part("panel"));
const drawUnfound = makeUnfound(part("unfound"));
const [drawTrouble, drawNext, drawWays] = ["trouble", "next", "ways"].map((id) => region(part(id)));

function draw() {
  const { state } = desk;
  const sentence = trouble(desk);
  drawTrouble(sentence, () => sentence && html("p", {}, icon("warning"), sentence));
  if (!state) return;
  part("welcome").hidden = Boolean(state.table);
  part("dashboard").hidden = !state.table;
  if (state.table) {
    part("dashboard").classList.toggle("picking", Boolean(desk.picking));
    drawBar(state);
    drawBoard(desk, map);
    drawPanel();
  } else {
    drawWays(state.role, () =>
      state.laptop
        ? [
            html("a", { class: "button primary", href: "/setup" }, icon("camera"), "Set up my table"),
            tableButtons(),
          ]
        : html("p", {}, "Open a table on the laptop, and it appears here."),
    );
  }
}

function drawBar({ table, turn, camera, turn_offer, undo, redo }) {
  document.title = `${table.name} · Tablesight`;
  part("table-name").textContent = table.name;
  part("turn").textContent = turn ? `Turn ${turn}` : "Set-up";
  part("camera-name").textContent = camera?.name ?? "Choose a camera";
  part("snap").hidden = camera?.kind !== "picture";
  part("undo").disabled = !undo;
  part("undo").title = undo?.label ?? "Nothing to undo";
  part("redo").hidden = !redo;
  part("tape").setAttribute("aria-pressed", String(desk.choice.tool === "tape"));
  drawNext(
    [turn_offer, turn],
    () => turn_offer && offerButtons(desk, turn_offer, { look: turn ? "" : "primary" }),
  );
}

function showPicture(picture) {
  map.picture.show(picture);
  drawUnfound(picture);
}

const controls = {
  undo: (event) => event.detail < 2 && desk.act(desk.state.undo.action),
  redo: (event) => event.detail < 2 && desk.act(desk.state.redo.action),
  tape: () => desk.choose({ tool: desk.choice.tool === "tape" ? null : "tape" }),
  camera: () => chooseCamera(desk.state),
  menu: () => openMenu(desk, map),
  snap: () => part("snapped").click(),
  closer: () => map.viewport.zoom(1.6),
  farther: () => map.viewport.zoom(1 / 1.6),
  whole: () => map.viewport.fit(),
  grip: () =>
    part("grip").setAttribute("aria-expanded", String(part("dashboard").classList.toggle("reading-up"))),
};
for (const [id, onclick] of Object.entries(controls)) part(id).addEventListener("click", onclick);

part("snapped").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  target.value = "";
  part("snap").disabled = true;
  if (file) await sendPhoto(file).catch(complain);
  part("snap").disabled = false;
});
part("map").addEventListener("pointerdown", result.hide);
document.addEventListener("keydown", (event) => {
  if (!desk.state || document.querySelector("dialog[open]")) return;
  if (event.key === "Escape") {
    result.hide();
    desk.choose({});
  } else if (event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey)) {
    const offer = event.shiftKey ? desk.state.redo : desk.state.undo;
    if (offer) desk.act(offer.action);
  }
});

follow({
  state(state) {
    desk.receive(state);
    result.update(state.log);
    showPicture(state.picture);
  },
  picture: showPicture,
  connected(connected) {
    map.picture.forget();
    desk.setConnected(connected);
  },
});

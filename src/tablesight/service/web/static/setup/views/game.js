// Step 1: the game and the table's size. Also the way to other tables.

import { send, upload } from "../../api/client.js";
import { button, html, region } from "../../ui/dom.js";
import { ACCEPT, fileButton, submitButton } from "../../ui/forms.js";
import { hint, row } from "../../ui/parts.js";
import { complain } from "../../ui/toast.js";
import { control, grouped, selector, tick } from "../forms/fields.js";
import { box, go, page, savingForm } from "../parts.js";

const USUAL = [
  [72, 48, "6 × 4 ft"],
  [60, 44],
  [48, 48, "4 × 4 ft"],
  [48, 36, "4 × 3 ft"],
  [44, 30],
  [36, 36, "3 × 3 ft"],
  [36, 24, "3 × 2 ft"],
  [30, 22],
];
const SIZE = {
  kind: "row",
  label: "Or type your own",
  names: ["Length", "Width"],
  required: true,
  help: "Every distance is scaled by this, so check it with a tape. Write 48, 4 ft or 122 cm.",
};
const UNITS = [
  ["in", "Inches"],
  ["cm", "Centimetres"],
];

export function gameView(bench) {
  const holder = html("div");
  const draw = region(holder);
  let fresh = !bench.contents;
  const startFresh = () => {
    fresh = true;
    update();
    holder.querySelector("input").focus();
  };
  const update = () => {
    const { rules, settings } = fresh ? {} : bench.contents;
    draw([fresh, rules, settings?.table], () =>
      box(fresh && bench.table && "A new table", tableForm(bench, fresh)),
    );
  };
  const element = page(
    "Choose the game and the table",
    "Five short steps, and nothing to print until the fourth. You can leave at any time and carry on later.",
    copyOffer(bench),
    holder,
    otherTables(bench, startFresh),
    hint(
      "Only need one distance? ",
      html("a", { href: "/quick" }, "Quick measure"),
      " takes any photo, with no set-up.",
    ),
  );
  return { element, update };
}

function tableForm(bench, fresh) {
  const old = fresh ? null : bench.contents;
  const name = fresh && control({ kind: "text", label: "Name", default: "My table" }, null);
  const games = bench.editor.games.map(({ rules, title }) => [
    rules,
    tick(title, rules === old?.rules, "radio", "game"),
  ]);
  for (const [, radio] of games) radio.input.required = true;
  const units = selector({ label: "Measure in" }, UNITS, old?.units ?? "in");
  const side = { kind: "length", unit: units.read };
  const size = control({ ...SIZE, items: [side, side] }, old?.settings.table.size ?? null);
  const usual = USUAL.map(([length, width, words]) =>
    button(words ?? `${length} × ${width} in`, () => {
      size.write([length, width]);
      markUsual();
    }),
  );
  const markUsual = () => {
    for (const [index, each] of usual.entries())
      each.setAttribute("aria-pressed", String(USUAL[index].slice(0, 2)) === String(size.read()));
  };
  for (const { element } of [units, size]) element.addEventListener("input", markUsual);
  markUsual();

  async function save() {
    const [rules] = games.find(([, radio]) => radio.read());
    const table = { size: size.read(), units: units.read() === "in" ? null : units.read() };
    if (fresh)
      await bench.ask(() => send("POST", "/editor/tables", { name: name.read() ?? "", rules, table }));
    else {
      await bench.edit({ type: "rules", rules });
      await bench.edit({ type: "settings", section: "table", keys: table });
    }
    go("camera");
  }

  const radios = games.map(([, radio]) => radio.element);
  const underWay = old && bench.state.turn > 0;
  return savingForm(
    save,
    [
      grouped({ label: "Game" }, html("div", { class: "games" }, radios)),
      grouped({ label: "Table size" }, html("div", { class: "sizes" }, usual)),
      size.element,
      html("div", { class: "fields" }, units.element, name.element),
      underWay && hint("Another size starts a new game. This one comes back with the old size."),
    ],
    submitButton("Next: the camera", { class: "primary onward" }),
  );
}

function copyOffer(bench) {
  const open = !bench.table && bench.state.table;
  const copy = () => bench.ask(() => send("POST", "/editor/copy")).then(() => go("armies"), complain);
  const why = "The editor works on a copy, with a game of its own, and never changes the original.";
  return open && box("Open now", hint(why), row(button(`Edit a copy of ${open.name}`, copy)));
}

function otherTables(bench, startFresh) {
  const open = (request) => bench.ask(request).then(() => go("armies"), complain);
  const others = bench.editor.tables.filter((name) => name !== bench.table?.name);
  const reopen = (name) => button(`Open ${name}`, () => open(() => send("PUT", "/editor/table", { name })));
  return box(
    bench.editor.tables.length ? "Other tables" : "Have a table file already?",
    row(
      bench.contents && button("Start a new table", startFresh),
      others.map(reopen),
      fileButton("Import a table file", ACCEPT.table, (file) =>
        open(() => upload("POST", "/editor/import", file)),
      ),
    ),
  );
}

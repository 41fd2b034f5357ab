// Step 3: the armies and the terrain.

import { button, html, region } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { caution, folded, hint, row, stack } from "../../ui/parts.js";
import { sideColour } from "../../ui/sides.js";
import { counted } from "../../ui/words.js";
import { editEntry } from "../forms/entry.js";
import { tick, worded } from "../forms/fields.js";
import { editPiece } from "../forms/piece.js";
import { settingsForm } from "../forms/settings.js";
import { loadBundle, saveBundle } from "../library.js";
import { adder, entryList } from "../lists.js";
import { box, go, onward, page } from "../parts.js";

export function armiesView(bench) {
  const tagging = tick("Give new units a tag", Boolean(bench.state.camera || bench.table.progress.tag_mm));
  const mounting = () => (tagging.read() ? "tab" : "none");
  const holder = html("div", { class: "sides" });
  const drawSides = region(holder);
  const terrain = terrainBox(bench);
  const rules = settingsForm(
    bench,
    "game",
    (forms) => [...forms.own.game, ...forms.common.game],
    "Save the options",
  );
  let sides = [];

  function update() {
    const names = bench.contents.side.map(({ name }) => name);
    drawSides([names, bench.contents.rules], () => {
      sides = names.map((_, index) => sideBox(bench, index, mounting));
      return sides.map((side) => side.element);
    });
    for (const each of [...sides, terrain, rules]) each.update();
  }

  const element = page(
    "List the armies",
    "Tags are optional, piece by piece. The camera follows a model that has one, and you drag the others on the map.",
    row(
      tagging.element,
      button([icon("plus"), "Add a side"], () => editEntry(bench, "side")),
    ),
    holder,
    terrain.element,
    box(null, folded("Game options and house rules", rules.element)),
    onward(bench, "armies", "kit", "Next: print the kit"),
  );
  return { element, update };
}

/** The list is redrawn, and the adding row isn't, so that it keeps what was chosen. */
function sideBox(bench, index, mounting) {
  const { name } = bench.contents.side[index];
  const colour = sideColour(
    name,
    bench.contents.side.map((side) => side.name),
  );
  const list = stack();
  const total = html("div", { class: "stack", role: "status" });
  const [drawList, drawTotal] = [region(list), region(total)];
  const [more] = bench.forms.own.side;
  const save = button("Save army", () => saveBundle(index, name));

  function update() {
    const { unit, side } = bench.contents;
    const count = unit.filter((each) => each.side === name).length;
    save.hidden = !count;
    drawList(unit, () => entryList(bench, "unit", name));
    drawTotal([side[index], count], () => totals(side[index], count));
  }

  const element = html(
    "section",
    { class: "stack box side", "--side": colour, "aria-label": name },
    html(
      "div",
      { class: "heading" },
      html("h3", {}, name),
      button(
        more ? `Name, ${more.label.toLowerCase()}…` : "Edit side",
        () => editEntry(bench, "side", index),
        {
          class: "quiet",
          "data-key": `side ${index}`,
        },
      ),
    ),
    total,
    list,
    adder(bench, "unit", name, mounting),
    row(
      button("New unit", () => editPiece(bench, "unit", { keys: { side: name }, mounting: mounting() })),
      button("Load army", () => loadBundle(bench, index, mounting() !== "none"), {
        "data-key": `load ${index}`,
      }),
      save,
    ),
  );
  return { element, update };
}

function totals({ keys, cost, problems }, count) {
  const { name: _, ...own } = keys;
  const words = Object.values(own).filter((value) => typeof value === "string");
  const size = count ? [counted(count, "unit"), cost !== null && counted(cost, "point")] : ["No units yet"];
  return [
    html("p", { class: "total" }, [...size, ...words.map(worded)].filter(Boolean).join(" · ")),
    count > 0 && problems.map(caution),
  ];
}

function terrainBox(bench) {
  const list = html("div", { class: "stack terrain" });
  const drawList = region(list);
  const save = button("Save terrain", () => saveBundle("terrain", `${bench.table.name} terrain`));
  const element = box(
    "Terrain",
    hint("The quickest way is to trace it on the map, once the cards are laid. That needs no tags."),
    list,
    adder(bench, "terrain", null, () => "none"),
    row(
      button("Trace on the map", () => go("map")),
      button("New terrain", () => editPiece(bench, "terrain", { mounting: "none" })),
      button("Load terrain", () => loadBundle(bench, "terrain", true)),
      save,
    ),
  );
  const update = () => {
    save.hidden = !bench.contents.terrain.length;
    drawList(bench.contents.terrain, () => entryList(bench, "terrain", null));
  };
  return { element, update };
}

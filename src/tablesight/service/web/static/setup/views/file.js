// The table file itself: export, its rarer keys, and its text.

import { address, upload } from "../../api/client.js";
import { fileButton } from "../../ui/dialog.js";
import { button, html, region } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { complain } from "../../ui/toast.js";
import { editEntry } from "../forms/entry.js";
import { labelled, without } from "../forms/fields.js";
import { cameraHeightForm, settingsForm } from "../forms/settings.js";
import { box, form, hint, page, stack, submitButton } from "../parts.js";

export function fileView(bench) {
  const { problem } = bench.table;
  const text = textBox(bench);
  const rest = problem ? [] : [tableBox(bench), cameraBox(bench), anchorBox(bench)];
  const take = (file) => bench.ask(() => upload("POST", "/editor/import", file)).catch(complain);
  const element = page(
    "Table file",
    "Everything that you set up is in one text file. Its comments are kept through every edit.",
    problem && html("p", { class: "fault" }, icon("warning"), problem),
    html(
      "div",
      { class: "row" },
      html("a", { class: "button", href: address("/editor/file"), download: true }, "Export the table file"),
      fileButton("Import one as a new table", ".toml,.txt", take),
    ),
    html("div", { class: "halves" }, stack(rest.map((each) => each.element)), text.element),
  );
  return { element, update: () => [text, ...rest].map((each) => each.update()) };
}

function textBox(bench) {
  const area = html("textarea", { rows: 28, spellcheck: "false", autocapitalize: "off", wrap: "off" });
  let shown = null;
  const show = () => {
    shown = bench.table;
    area.value = shown.text;
  };
  const save = async () => {
    // With the revision that was typed over, so that an edit made since is never lost in silence.
    await bench.revise("PUT", "/editor/file", { text: area.value, revision: shown.revision });
    show();
    bench.tell("Saved.");
  };
  const buttons = [submitButton("Save the text", {}), button("Discard my typing", show)];
  const update = () => {
    if (!shown || (shown.revision !== bench.table.revision && area.value === shown.text)) show();
  };
  return { element: box(null, form(save, labelled({ label: "As text" }, area), buttons)), update };
}

function tableBox(bench) {
  const fields = (forms) => without(forms.common.table, "size", "units");
  const { element, update } = settingsForm(bench, "table", fields, "Save the table's keys");
  return { element: box("Table", element), update };
}

function cameraBox(bench) {
  const height = cameraHeightForm(bench);
  const holder = html("div", { class: "row", tabindex: -1 });
  const draw = region(holder);
  const use = (file) => bench.ask(() => upload("PUT", "/editor/lens", file)).catch(complain);
  const drop = () =>
    bench.edit({ type: "settings", section: "camera", keys: { lens: null } }).catch(complain);
  const update = () => {
    const { lens } = bench.contents.settings.camera;
    height.update();
    draw([lens], () =>
      lens
        ? [html("code", {}, lens), button("Stop using this lens file", drop)]
        : [
            fileButton("Add a lens file", null, use),
            html("a", { class: "button", href: "/lens" }, "Calibrate the lens"),
          ],
    );
  };
  return { element: box("Camera", height.element, holder), update };
}

function anchorBox(bench) {
  const holder = html("div", { class: "row", tabindex: -1 });
  const draw = region(holder);
  const update = () =>
    draw(bench.contents.anchor, () => [
      bench.contents.anchor.map(({ keys }, index) =>
        button(`Anchor ${keys.tag}`, () => editEntry(bench, "anchor", index), {
          "data-key": `anchor ${index}`,
        }),
      ),
      button([icon("plus"), "Add an anchor"], () => editEntry(bench, "anchor"), { "data-key": "add" }),
    ]);
  const why = hint("Only for tags at measured places, as on a printed mat. They replace the corner cards.");
  return { element: box("Anchors", why, holder), update };
}

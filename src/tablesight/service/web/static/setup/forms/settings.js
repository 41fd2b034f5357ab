// Forms for the sections that stand once: [table], [camera] and [game].

import { fill, html } from "../../ui/dom.js";
import { submitButton } from "../../ui/forms.js";
import { tell } from "../../ui/toast.js";
import { savingForm } from "../parts.js";
import { fieldSet, pick } from "./fields.js";

/**
 * Gives `{element, update}`. It saves as each field is left, so that going to the next step loses nothing.
 * It is rebuilt only when something else changes the file, as an undo does.
 */
export function settingsForm(bench, section, chooseFields, label) {
  const element = html("div");
  const values = (fields, keys) => JSON.stringify([fields, fields.map(({ key }) => keys[key] ?? null)]);
  let shown;
  let saving = 0;

  function build(fields, keys) {
    const set = fieldSet(fields, keys, bench.units);
    const save = async () => {
      saving += 1;
      try {
        await bench.edit({ type: "settings", section, keys: set.read() });
        shown = values(fields, bench.contents.settings[section]);
        tell("Saved.");
      } finally {
        saving -= 1;
      }
    };
    const settings = savingForm(save, set.element, submitButton(label, {}), { repeatable: true });
    settings.addEventListener("change", () => settings.checkValidity() && settings.requestSubmit());
    return settings;
  }

  function update() {
    const [fields, keys] = [chooseFields(bench.forms), bench.contents.settings[section]];
    if (saving || shown === values(fields, keys)) return;
    shown = values(fields, keys);
    fill(element, build(fields, keys));
  }

  return { element, update };
}

export function cameraHeightForm(bench) {
  const words = {
    label: "Camera height",
    help: "By tape, from the table up to the lens. It helps when the camera looks straight down at raised tags.",
  };
  const fields = (forms) => [{ ...pick(forms.common.camera, "height")[0], ...words }];
  return settingsForm(bench, "camera", fields, "Save the height");
}

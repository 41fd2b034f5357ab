// Forms for the sections that stand once: [table], [camera] and [game].

import { html, region } from "../../ui/dom.js";
import { form, submitButton } from "../parts.js";
import { fieldSet, pick } from "./fields.js";

/** Gives `{element, update}`. It is rebuilt only when the file's own values change, as after an undo. */
export function settingsForm(bench, section, chooseFields, label) {
  const element = html("div", { tabindex: -1 });
  const draw = region(element);
  const update = () => {
    const [fields, keys] = [chooseFields(bench.forms), bench.contents.settings[section]];
    draw([fields, fields.map(({ key }) => keys[key])], () => {
      const set = fieldSet(fields, keys, bench.units);
      const save = async () => {
        await bench.edit({ type: "settings", section, keys: set.read() });
        bench.tell("Saved.");
      };
      return form(save, set.element, submitButton(label, { "data-key": "save" }));
    });
  };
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

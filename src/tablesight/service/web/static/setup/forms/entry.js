// The dialog that adds or edits a side or an anchor.

import { openDialog } from "../../ui/dialog.js";
import { button } from "../../ui/dom.js";
import { submitButton } from "../../ui/forms.js";
import { savingForm } from "../parts.js";
import { fieldSet } from "./fields.js";
import { removeEntry } from "./piece.js";

export function editEntry(bench, section, index) {
  const entry = bench.contents[section][index];
  const fields = [...bench.forms.common[section], ...(bench.forms.own[section] ?? [])];
  const set = fieldSet(fields, entry?.keys ?? {}, bench.units);
  const title = entry ? (entry.name ?? `Anchor ${entry.keys.tag}`) : `New ${section}`;
  const save = async () => {
    const keys = set.read();
    await (entry
      ? bench.editEntry(section, entry, { type: "change", keys })
      : bench.edit({ type: "add", section, keys }));
    dialog.close();
  };
  const remove = () => {
    dialog.close();
    removeEntry(bench, section, entry, title);
  };
  const dialog = openDialog(
    title,
    savingForm(save, set.element, [
      submitButton(entry ? "Save" : "Add"),
      entry && button(section === "side" ? "Remove with its units" : "Remove", remove),
    ]),
  );
  dialog.querySelector("input").focus();
}

import { button, html } from "./dom.js";
import { icon } from "./icons.js";

/** Opens a dialog, which leaves the page when it is closed. */
export function openDialog(title, ...children) {
  const close = button(icon("cross"), () => dialog.close(), { class: "quiet", "aria-label": "Close" });
  const dialog = html(
    "dialog",
    { "aria-label": title, closedby: "any", onclose: () => dialog.remove() },
    html(
      "div",
      { class: "stack" },
      html("div", { class: "heading" }, html("h2", {}, title), close),
      children,
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A button that asks for a file. */
export function fileButton(label, accept, chosen, attributes) {
  const input = html("input", { type: "file", accept });
  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = "";
    if (file) chosen(file);
  });
  return button(label, () => input.click(), attributes);
}

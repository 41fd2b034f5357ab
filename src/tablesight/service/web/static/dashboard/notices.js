// Questions and warnings. They sit beside the table, and none has to be answered.

import { html } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { offerList } from "./offers.js";

export function questions(desk) {
  const { prompts, template } = desk.state;
  const question = ({ text, offers }) =>
    html(
      "div",
      { class: "prompt stack" },
      html("p", {}, text),
      html("div", { class: "row" }, offerList(desk, offers, { look: "wide" })),
    );
  return [template && html("p", { class: "prompt blast" }, template.text), prompts.map(question)];
}

export function warnings({ warnings, laptop, camera }) {
  return [
    warnings.map((sentence) => html("p", { class: "caution" }, icon("note"), sentence)),
    laptop &&
      camera &&
      warnings.length > 0 &&
      html("a", { class: "button", href: "/setup#health" }, "Camera health"),
  ];
}

/** The one sentence that says why the picture can't be trusted just now, if any. */
export function trouble({ connected, state }) {
  if (!connected) return "Tablesight isn't answering, so this may be out of date. Trying again…";
  return (
    state?.camera?.problem ??
    (state?.camera?.stale ? "The picture is old, so every place is provisional." : null)
  );
}

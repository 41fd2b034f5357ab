// The controls of each step. `act` is what main.js lets them do.

import { address } from "../api/client.js";
import { button, html } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { verdict } from "../ui/verdicts.js";

export function takingPanel(camera, automatic, act) {
  const chooser = html("input", { type: "file", accept: "image/*", multiple: true, hidden: true });
  chooser.addEventListener("change", () => {
    act.addPhotos([...chooser.files]);
    chooser.value = "";
  });
  const photos = button([icon("photo"), "Add photos"], () => chooser.click(), {
    class: camera ? "wide" : "wide primary",
    "data-key": "photos",
  });
  if (!camera) {
    const why = "No camera is running. Choose one on the dashboard, or add photos that it took.";
    return [html("p", {}, why), html("div", { class: "row" }, photos, chooser)];
  }
  return [
    button([icon("camera"), automatic ? "Stop taking views" : "Take views hands-free"], act.toggle, {
      class: "primary",
      "data-key": "automatic",
    }),
    html(
      "div",
      { class: "row" },
      button("Take one view", act.takeOne, { class: "wide", "data-key": "one" }),
      photos,
      chooser,
    ),
  ];
}

export function viewsPanel(views, open, act) {
  if (!views.length) return [];
  const item = ({ number, name, used }) =>
    html(
      "li",
      {},
      html("span", {}, `${number}. ${name}`, !used && " (left out: blurred or bent)"),
      button(icon("cross"), () => act.remove(number), {
        class: "quiet",
        "aria-label": `Remove view ${number}`,
      }),
    );
  return html(
    "details",
    { open },
    html("summary", { "data-key": "list" }, views.length === 1 ? "1 view" : `${views.length} views`),
    html("ul", {}, views.map(item)),
    button("Start again", act.restart),
  );
}

export function outcomePanel({ camera, fit, problem, views }, act) {
  const download = html(
    "a",
    { class: "button", href: address("/lens/file"), "data-key": "file" },
    "Download lens.yml",
  );
  const forget = button("Forget it", act.forget, { "data-key": "forget" });
  if (!fit && camera?.calibrated) {
    return [
      verdict("yes", `${camera.name} has a saved lens`),
      html("p", { class: "faint" }, views.length ? problem : "Take new views to replace it."),
      html("div", { class: "row" }, !views.length && download, forget),
    ];
  }
  if (!fit) return html("p", { class: "faint" }, views.length ? problem : "About ten views are enough.");
  const save =
    camera && button(`Use it for ${camera.name}`, act.save, { class: "primary", "data-key": "use" });
  return [
    verdict("yes", fit.saved ? `${camera.name} uses this lens from now on` : "These views give a good lens"),
    html("p", { class: "faint" }, fit.text),
    !fit.saved && save,
    html("div", { class: "row" }, download, fit.saved && forget),
    !camera && html("p", { class: "faint" }, "Name the file as lens under [camera] in your table file."),
  ];
}

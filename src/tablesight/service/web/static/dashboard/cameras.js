// Choosing where the picture comes from.

import { get, getPicture, send } from "../api/client.js";
import { paint } from "../map/picture.js";
import { sendPhoto } from "../phones/photo.js";
import { fileButton, openDialog } from "../ui/dialog.js";
import { button, fill, html } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

export function chooseCamera({ role, camera }) {
  const says = html("p", { class: "caution", role: "status" });

  async function attempt(request) {
    fill(says, "Looking for the table…");
    try {
      await request;
      dialog.close();
    } catch (error) {
      fill(says, icon("warning"), error.message);
    }
  }

  const use = (source) => attempt(send("PUT", "/source", { source }));
  const photo = fileButton([icon("photo"), "Use a photo of the table"], "image/jpeg,image/png", (file) =>
    attempt(sendPhoto(file)),
  );
  const dialog = openDialog(
    "Camera",
    html("p", { class: "faint" }, camera ? `Now showing: ${camera.name}` : "There is no picture yet."),
    role === "laptop"
      ? [cameraList(use), addressForm(use)]
      : html("p", {}, "Only the laptop can choose a camera."),
    html(
      "div",
      { class: "row" },
      photo,
      role === "laptop" && camera && button("Play without a camera", () => use(null)),
    ),
    says,
  );
}

function cameraList(use) {
  const list = html("div", { class: "cameras" }, html("p", { class: "faint" }, "Looking for cameras…"));
  listCameras(list, use).catch((error) => fill(list, html("p", {}, error.message)));
  return list;
}

async function listCameras(list, use) {
  const { cameras } = await get("/cameras");
  const previews = cameras.map(() => html("canvas", { width: 320, height: 180 }));
  const tiles = cameras.map(({ number, name }, index) =>
    button([previews[index], name], () => use(String(number))),
  );
  const again = button("Look again", () => list.replaceWith(cameraList(use)));
  fill(
    list,
    tiles.length ? tiles : [html("p", {}, "No camera found. Plug one in, or use a phone below."), again],
  );
  // One at a time: two cameras on one USB hub may not open together.
  for (const [index, { number }] of cameras.entries()) {
    if (!list.isConnected) return;
    await getPicture(`/cameras/${number}/preview`).then(
      (bitmap) => paint(previews[index], bitmap),
      (error) => previews[index].replaceWith(html("small", { class: "faint" }, error.message)),
    );
  }
}

function addressForm(use) {
  const input = html("input", {
    id: "source",
    class: "wide",
    required: true,
    autocomplete: "off",
    spellcheck: "false",
    placeholder: "http://192.168.1.30:8080/video",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    use(input.value.trim());
  };
  return html(
    "form",
    { class: "stack", onsubmit },
    html("label", { for: "source" }, "A phone's stream address, or the path of a video or picture"),
    html("div", { class: "row" }, input, html("button", {}, "Use")),
  );
}

// The first screen: a photo that is taken, chosen, dropped or pasted, or the live camera's frame.

import { get, send, upload } from "../api/client.js";

const element = (id) => document.getElementById(id);

/** `chosen(picture, file)` hears of each picture that the server has kept. A live frame has no file. */
export function watchChoosing(chosen) {
  const news = element("start-news");
  const usual = news.textContent;

  function show(choosing) {
    element("start").hidden = !choosing;
    element("work").hidden = choosing;
    element("another").hidden = choosing;
    if (choosing) offerLive();
  }

  function say(text, name) {
    news.textContent = text;
    news.className = name;
  }

  async function take(file) {
    show(true);
    say("Reading the picture…", "faint");
    try {
      const picture = await (file ? sendPhoto(file) : send("POST", "/quick/frame", {}));
      show(false);
      element("resume").hidden = false;
      say(usual, "faint");
      chosen(picture, file);
    } catch (error) {
      say(error.message, "warning");
    }
  }

  async function offerLive() {
    const state = await get("/state").catch(() => null);
    element("live").hidden = !state?.picture;
  }

  element("choose").addEventListener("click", () => element("file").click());
  element("live").addEventListener("click", () => take());
  element("another").addEventListener("click", () => {
    show(true);
    element("choose").focus();
  });
  element("resume").addEventListener("click", () => show(false));
  element("file").addEventListener("change", ({ target }) => {
    if (target.files[0]) take(target.files[0]);
    target.value = "";
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer.files[0]) take(event.dataTransfer.files[0]);
  });
  document.addEventListener("paste", ({ clipboardData: { files } }) => files[0] && take(files[0]));
  offerLive();
}

export function sendPhoto(file) {
  return upload("POST", "/quick/photo", file);
}

// Buttons for the actions that the rule set offers, and typing real dice for them.

import { openDialog } from "../ui/dialog.js";
import { button, html } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/**
 * An offer's button, with a second one for real dice if it rolls any. `done` hears that it went through,
 * and `seen` gives the version of the game that the offer came from.
 */
export function offerButtons(desk, offer, { look = "", done, seen = () => desk.state.version } = {}) {
  const take = async (dice, version) => {
    const answer = await desk.act(offer.action, dice, version);
    if (answer) done?.();
    return answer;
  };

  const rolls = offer.dice?.length > 0;
  const key = JSON.stringify(offer.action);
  return [
    // The second half of a double tap may land on a button that has only just appeared.
    button([rolls && icon("die"), offer.label], (event) => event.detail < 2 && take(undefined, seen()), {
      class: look,
      "data-key": key,
    }),
    rolls &&
      button([icon("keys"), "Type dice"], () => askForDice(offer, seen(), take), {
        "data-key": `typed ${key}`,
      }),
  ];
}

function askForDice(offer, version, take) {
  const inputs = offer.dice.map(({ sides }) =>
    html("input", { type: "number", inputmode: "numeric", min: 1, max: sides, required: true }),
  );
  const submit = html("button", { class: "primary" }, "Use these dice");
  const fields = offer.dice.map(({ label, sides }, index) => {
    // Move on as soon as no further digit could follow.
    inputs[index].addEventListener("input", ({ target }) => {
      if (target.validity.valid && target.valueAsNumber * 10 > sides) inputs[index + 1]?.focus();
    });
    return html(
      "label",
      {},
      html("span", {}, label, html("span", { class: "faint" }, ` d${sides}`)),
      inputs[index],
    );
  });
  const onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    take(
      inputs.map((input) => input.valueAsNumber),
      version,
    );
  };
  const dialog = openDialog(
    "What did you roll?",
    html("form", { class: "stack", onsubmit }, html("div", { class: "typed-dice" }, fields), submit),
  );
  inputs[0].focus();
}

// Labels and handles: they follow a point of the table, but stay upright and keep their size.

const GAP = 4;

export class Pins {
  #holder;
  #viewport;
  #groups = new Map();

  constructor(holder, viewport) {
    this.#holder = holder;
    this.#viewport = viewport;
  }

  /**
   * Replaces one group. A pin is `{element, at}`. With `beside`, a radius in inches, it is a label that
   * takes the first free place round that circle: those of higher `rank` choose first, and one without a
   * rank is left out when there is no room.
   */
  set(group, pins) {
    for (const pin of this.#groups.get(group) ?? []) pin.element.remove();
    this.#groups.set(group, pins);
    this.#holder.append(...pins.map((pin) => pin.element));
  }

  arrange() {
    const pins = [...this.#groups.values()].flat().sort((a, b) => (b.rank ?? 0) - (a.rank ?? 0));
    // Read every size before moving anything, so that the browser lays the page out once.
    for (const pin of pins) {
      if (!pin.size?.[0]) pin.size = [pin.element.offsetWidth, pin.element.offsetHeight];
    }
    const taken = pins.filter((pin) => pin.beside).map((pin) => this.#boxOfCircle(pin));
    for (const pin of pins) {
      const boxes = this.#boxesFor(pin);
      const free = boxes.find((box) => this.#onScreen(box) && !taken.some((other) => overlap(box, other)));
      const box = free ?? boxes.find((each) => this.#onScreen(each)) ?? boxes[0];
      const shown = Boolean(free || pin.rank || pin.beside === undefined);
      if (shown) taken.push(box);
      pin.element.style.visibility = shown ? "" : "hidden";
      pin.element.style.translate = `${box[0]}px ${box[1]}px`;
    }
  }

  #boxOfCircle({ at, beside }) {
    const [x, y] = this.#viewport.screenFromTable(at);
    const half = beside * this.#viewport.scale * 0.7;
    return [x - half, y - half, 2 * half, 2 * half];
  }

  #boxesFor({ at, beside, size: [width, height] }) {
    const [x, y] = this.#viewport.screenFromTable(at);
    const box = (right, down) => [x + right - width / 2, y + down - height / 2, width, height];
    if (beside === undefined) return [box(0, 0)];
    const clear = beside * this.#viewport.scale + GAP;
    const [across, down] = [clear + width / 2, clear + height / 2];
    const round = [box(0, down), box(0, -down), box(across, 0), box(-across, 0)];
    return beside ? round : [box(0, 0), ...round, box(0, 2 * down), box(0, -2 * down)];
  }

  #onScreen([left, top, width, height]) {
    const [right, bottom] = this.#viewport.screen;
    return left >= 0 && top >= 0 && left + width <= right && top + height <= bottom;
  }
}

function overlap([x1, y1, w1, h1], [x2, y2, w2, h2]) {
  return x1 < x2 + w2 && x2 < x1 + w1 && y1 < y2 + h2 && y2 < y1 + h1;
}

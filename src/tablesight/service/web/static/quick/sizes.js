// The sizes in common use, as a label and the keys that it sets.

import { USUAL_BASES_MM } from "../ui/lengths.js";

const sides = (length, width, unit) => ({ length: `${length} ${unit}`, width: `${width} ${unit}` });

export const RECTANGLES = [
  ...[
    [72, 48],
    [60, 44],
    [48, 48],
    [48, 36],
    [44, 30],
    [36, 36],
    [30, 22],
    [24, 24],
  ].map(([length, width]) => [`${length} × ${width} in`, sides(length, width, "in")]),
  ["180 × 120 cm", sides(180, 120, "cm")],
  ["120 × 90 cm", sides(120, 90, "cm")],
  ["A4 sheet", sides(297, 210, "mm")],
  ["Letter sheet", sides(11, 8.5, "in")],
];

const round = (size) => [`${size}`, { shape: "round", length: `${size} mm`, width: "" }];
const shaped = (shape, name) => (size) => {
  const [length, width] = size.split("×");
  return [`${size} ${name}`, { shape, ...sides(length, width, "mm") }];
};

export const ROUND_BASES = [...USUAL_BASES_MM, 65, 80, 90, 100, 130, 160].map(round);
export const OTHER_BASES = [
  ...["60×35", "75×42", "90×52", "105×70", "120×92", "170×105"].map(shaped("round", "oval")),
  ...["20×20", "25×25", "30×30", "40×40", "50×25", "60×30"].map(shaped("rectangle", "block")),
];

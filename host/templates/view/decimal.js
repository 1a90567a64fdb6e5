// Sums of decimal texts, with as many places as a view needs. A double would stop at 16 figures.

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:e([+-]?\d{1,3}))?$/i;

/** @param {string} text */
export const isDecimal = (text) => NUMBER.test(text) && Number.isFinite(Number(text));

/**
 * The number in units of its last place, to the nearest.
 * @param {string} text
 * @param {number} places
 */
function scaled(text, places) {
  const [, sign, whole = "", fraction = "", exponent = "0"] = NUMBER.exec(text) ?? [];
  const shift = places + Number(exponent) - fraction.length;
  const [digits, power] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(shift))];
  const size = shift < 0 ? (digits + power / 2n) / power : digits * power;
  return sign === "-" ? -size : size;
}

/**
 * The decimal places that tell apart a hundredth of this distance.
 * @param {number} distance
 */
export const placesFor = (distance) => Math.max(1, Math.ceil(2 - Math.log10(distance)));

/**
 * @param {string} text
 * @param {number} amount
 * @param {number} places
 */
export function plus(text, amount, places) {
  const sum = scaled(text, places) + scaled(String(amount), places);
  const digits = String(sum < 0n ? -sum : sum).padStart(places + 1, "0");
  return `${sum < 0n ? "-" : ""}${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0*$/, "");
}

/**
 * @param {string} text
 * @param {string} other
 * @param {number} places
 */
export const minus = (text, other, places) => Number(`${scaled(text, places) - scaled(other, places)}e-${places}`);

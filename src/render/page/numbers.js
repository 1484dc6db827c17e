// Sizes, counts, percentages and durations. A page must spell a figure exactly as the command-line tools do, so
// these follow src/text/units.rs and src/trace/time.rs, and tests/page.rs compares the two.

/**
 * Like `toFixed`, but an exact tie goes to the even digit, as it does in Rust's `format!`.
 * @param {number} number
 * @param {number} places
 */
function withDecimals(number, places) {
  // A float lies exactly halfway only if it is an odd multiple of 2 to the power of -(places + 1).
  const isTie = Math.abs(number * 2 ** (places + 1)) % 2 === 1;
  const truncated = Math.trunc(number * 10 ** places);
  return (isTie && truncated % 2 === 0 ? truncated / 10 ** places : number).toFixed(places);
}

/** "512 B", "1.4 TiB" or "-20.0 MiB". @param {number | bigint} bytes */
function humanSize(bytes) {
  let amount = Number(bytes);
  // What would round to 1024 belongs to the next unit.
  if (Math.abs(amount) < 1023.5) return `${withDecimals(amount, 0)} B`;
  let prefix = 0;
  for (amount /= 1024; Math.abs(amount) >= 1023.95 && prefix < 5; amount /= 1024) prefix++;
  return `${withDecimals(amount, 1)} ${"KMGTPE"[prefix]}iB`;
}

/** "1,234,567", in every locale. @param {number | bigint} integer */
const withCommas = (integer) => String(integer).replace(/\B(?=(\d{3})+$)/g, ",");

/** "1 file" or "1,200 files". @param {number | bigint} count @param {string} singular */
const counted = (count, singular, plural = `${singular}s`) =>
  `${withCommas(count)} ${Number(count) === 1 ? singular : plural}`;

/**
 * "12.50%". A part that would round to zero is "<0.01%", so that it is not taken for nothing.
 * @param {number | bigint} part It is not negative.
 * @param {number | bigint} whole
 */
function percent(part, whole, places = 2) {
  const share = Number(whole) === 0 ? 0 : (100 * Number(part)) / Number(whole);
  const least = 10 ** -places;
  return share > 0 && share < least / 2 ? `<${least.toFixed(places)}%` : `${withDecimals(share, places)}%`;
}

/** "85 us", "1.46 ms" or "12 s". @param {number} micros */
function durationText(micros) {
  const rounded = Number(micros.toPrecision(3));
  return rounded < 1e3 ? `${rounded} us` : rounded < 1e6 ? `${rounded / 1e3} ms` : `${rounded / 1e6} s`;
}

// Counts in the graph's unit, worded as count.rs words them for the plain picture.

/** @typedef {{count: bigint, oldCount: bigint}} Counts */

/** "1,234.5". @param {bigint} count */
function exactNumber(count) {
  const scale = 10n ** BigInt(packedFrames.decimals);
  const fraction = String(count % scale).padStart(packedFrames.decimals, "0").replace(/0+$/, "");
  return withCommas(count / scale) + (fraction && `.${fraction}`);
}

/** "1.4 TiB", or "1,234" if the counts are not sizes. @param {bigint} count */
const briefAmount = (count) =>
  settings.unitBytes
    ? humanSize((Number(count) / 10 ** packedFrames.decimals) * settings.unitBytes)
    : exactNumber(count);

/** ["2.0 MiB", "2,048 kb"], or ["1,234 samples"]. @param {bigint} count */
const fullAmount = (count, sign = "") => [
  ...(settings.unitBytes ? [sign + briefAmount(count)] : []),
  `${sign}${exactNumber(count)} ${settings.unit}`,
];

/** "2.0 MiB", or "1,234 samples". @param {bigint} count */
const amountWithUnit = (count) => fullAmount(count)[0];

/** @param {Counts} counts */
function changeOf({ count, oldCount }) {
  if (count < oldCount) return { sign: "-", amount: oldCount - count };
  return { sign: count > oldCount ? "+" : "", amount: count - oldCount };
}

/** "+1.4 TiB" or "no change". @param {Counts} counts */
function briefChange(counts) {
  const { sign, amount } = changeOf(counts);
  return sign ? sign + briefAmount(amount) : "no change";
}

/** "; was 2.0 GiB; +1.0 GiB" in a differential graph, and otherwise nothing. @param {Counts} counts */
const changeClause = (counts) =>
  settings.isDifferential ? `; was ${briefAmount(counts.oldCount)}; ${briefChange(counts)}` : "";

/** "-5.0 GiB" for a frame that is gone, or "-5.0 GiB, 4.0 KiB left". @param {Frame} frame */
const lossText = (frame) => briefChange(frame) + (frame.count > 0n ? `, ${briefAmount(frame.count)} left` : "");

/** Stands for the end of a list of losses: "12 more". @param {number} count */
const moreLosses = (count) => `${settings.hasEveryLoss ? "" : "at least "}${withCommas(count)} more`;

// Reads the numbers that `PackedNumbers` in mod.rs wrote.

const DIGIT_OF_CODE = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach((letter, digit) => {
  DIGIT_OF_CODE[letter.charCodeAt(0)] = digit;
});

/** Functions that take the numbers of a packed text one by one. @param {string} text */
function packedNumbers(text) {
  let at = 0;
  /** Above 2 ** 53, it is rounded. */
  function next() {
    let number = 0;
    // Multiplying keeps 53 bits, where shifting would keep 32.
    for (let scale = 1; ; scale *= 32) {
      const digit = DIGIT_OF_CODE[text.charCodeAt(at++)];
      number += (digit & 31) * scale;
      if (digit < 32) return number;
    }
  }
  function nextDifference() {
    const number = next();
    return number % 2 === 0 ? number / 2 : -(number + 1) / 2;
  }
  function nextExact() {
    const [start, number] = [at, next()];
    if (Number.isSafeInteger(number)) return BigInt(number);
    const letters = [...text.slice(start, at)];
    return letters.reduceRight((exact, letter) => exact * 32n + BigInt(DIGIT_OF_CODE[letter.charCodeAt(0)] & 31), 0n);
  }
  return { next, nextDifference, nextExact };
}

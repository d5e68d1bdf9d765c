/** Copies the numbers into a longer array, and returns that. */
export function grown<Numbers extends { set(numbers: ArrayLike<number>): void }>(
  numbers: ArrayLike<number>,
  longer: Numbers,
): Numbers {
  longer.set(numbers);
  return longer;
}

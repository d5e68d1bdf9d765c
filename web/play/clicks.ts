/** The controls that change what is on the screen. A board's cells and the skill button may be clicked in quick succession. */
const ONE_CLICK = ".card button, .bar button, .channels button";

/** Rules for every click with a pointer. A click that the keyboard makes has a `detail` of 0. */
export function handleClicks(): void {
  addEventListener(
    "click",
    (event) => {
      // A control that kept the focus would take Space and Enter from the game.
      if (event.detail > 0) document.activeElement?.closest<HTMLElement>("button, summary")?.blur();
      // The second half of a double click would land on whatever the first half has put under the pointer.
      if (event.detail < 2 || !(event.target as Element).closest(ONE_CLICK)) return;
      event.preventDefault();
      event.stopPropagation();
    },
    { capture: true },
  );
}

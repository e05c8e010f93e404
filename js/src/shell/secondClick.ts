function nameOfControl(event: Event): string | null {
  const target = event.target as Element;
  const control = target.closest("button, label, summary, tr") ?? target;
  return control.getAttribute("aria-label") ?? control.textContent;
}

/**
 * The first click of a double click can put another control under the pointer, such as the
 * backdrop of the drawer that it opened. The second click was not meant for that one.
 */
export function ignoreStrayClicks(root: ShadowRoot): void {
  let pressed: string | null = null;
  function guard(event: Event) {
    const { detail, type } = event as MouseEvent;
    if (detail === 1 && type === "mousedown") pressed = nameOfControl(event);
    if (detail > 1 && nameOfControl(event) !== pressed) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  for (const type of ["mousedown", "click"]) root.addEventListener(type, guard, true);
}

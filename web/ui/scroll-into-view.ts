/** A `ref` callback that scrolls `element` into view. */
export const scrollIntoView = (element: HTMLElement | null) => void element?.scrollIntoView({ block: "nearest" });

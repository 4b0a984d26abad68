import { useEffect, useState } from "react";

/** A scroll position within this distance of the end counts as the end. */
const END_THRESHOLD_PX = 32;
const TOP_MARGIN_PX = 16;

/**
 * Scrolls to new content while the viewport is at the end. Otherwise keeps the first visible message at the same
 * position.
 */
function createScroller(onAtEnd: (isAtEnd: boolean) => void) {
  let viewport: HTMLElement | null = null;
  let isFollowing = true;
  let lastScrollTop = 0;
  let anchor: { element: HTMLElement; top: number } | undefined;

  const getMessageElements = () => [...(viewport?.querySelectorAll<HTMLElement>("[data-sequence]") ?? [])];

  function recordPosition(shouldFollow: boolean) {
    if (!viewport) return;
    isFollowing = shouldFollow;
    lastScrollTop = viewport.scrollTop;
    const element = getMessageElements().find(
      ({ offsetTop, offsetHeight }) => offsetTop + offsetHeight > lastScrollTop,
    );
    anchor = element && { element, top: element.offsetTop };
    onAtEnd(isFollowing);
  }

  const isNearEnd = () =>
    viewport !== null && viewport.scrollHeight - viewport.scrollTop - viewport.clientHeight <= END_THRESHOLD_PX;

  function scrollToEnd() {
    if (viewport) viewport.scrollTop = viewport.scrollHeight;
    recordPosition(true);
  }

  function handleResize() {
    // With no messages, the welcome screen stays scrolled to the top.
    if (!viewport?.querySelector("article")) return recordPosition(true);
    if (isFollowing) return scrollToEnd();
    if (anchor?.element.isConnected) viewport.scrollTop += anchor.element.offsetTop - anchor.top;
    recordPosition(viewport.scrollHeight <= viewport.clientHeight);
  }

  function handleScroll() {
    if (!viewport || viewport.scrollTop === lastScrollTop) return;
    // Content can grow before the scroll event fires, so only an upward scroll counts as leaving the end.
    recordPosition(isNearEnd() || (isFollowing && viewport.scrollTop > lastScrollTop));
  }

  return {
    scrollToEnd,
    /** Disables auto-scroll. Call it before adding content that must not be scrolled past. */
    stopFollowing: () => recordPosition(false),
    scrollToMessage(sequence: number) {
      const element = getMessageElements().find(({ dataset }) => Number(dataset.sequence) === sequence);
      if (!viewport || !element) return;
      viewport.scrollTop = element.offsetTop - TOP_MARGIN_PX;
      recordPosition(isNearEnd());
    },
    attach(element: HTMLElement | null) {
      viewport = element;
      if (!element) return;
      const observer = new ResizeObserver(handleResize);
      for (const target of [element, ...element.children]) observer.observe(target);
      element.addEventListener("scroll", handleScroll);
      return () => {
        observer.disconnect();
        element.removeEventListener("scroll", handleScroll);
      };
    },
  };
}

export function useScroller(onAtEnd: (isAtEnd: boolean) => void) {
  const [isAtEnd, setIsAtEnd] = useState(true);
  const [scroller] = useState(() => createScroller(setIsAtEnd));
  useEffect(() => onAtEnd(isAtEnd), [isAtEnd, onAtEnd]);
  return [scroller, isAtEnd] as const;
}

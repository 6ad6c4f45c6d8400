/** A phone hides its scroll bars, so each box of the class `scrolls` shows an arrow wherever it holds more. */

export function showScrollCues() {
  for (const box of document.querySelectorAll(".scrolls")) {
    const update = () => {
      const hidden = box.scrollHeight - box.clientHeight;
      box.classList.toggle("more-above", box.scrollTop > 1);
      box.classList.toggle("more-below", hidden - box.scrollTop > 1);
    };
    box.addEventListener("scroll", update);
    new ResizeObserver(update).observe(box);
    // The update waits for the next frame, so that a move's many changes cost no layout of their own.
    const changes = {
      subtree: true,
      childList: true,
      characterData: true,
      attributeFilter: ["hidden", "open"],
    };
    new MutationObserver(() => requestAnimationFrame(update)).observe(box, changes);
  }
}

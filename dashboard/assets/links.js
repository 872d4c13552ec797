// Follows the page's own links, which start with "./", in place. Streamlit would open each in a new tab.
// The address changes first, as it does on Back, and Streamlit then draws what it names.

const leftBy = new Map(); // For each address, the link that was last followed from it.

function show(address, record) {
  record.call(history, null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

export default function ({ data: completed, parentElement: viewStart }) {
  // In an address typed by hand, a browser takes the tracker's "#123" for an anchor.
  const escaped = location.href.replace(/([?&]tracker=[^&#]+)#(?=\d)/, "$1%23");
  const asked = new URLSearchParams(location.search);
  if (escaped !== location.href) show(escaped, history.replaceState);
  else if (completed && (!asked.get("tracker") || asked.has("status"))) show(completed, history.replaceState);

  async function follow(event) {
    const link = event.target.closest('a[href^="./"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    const address = link.href;
    // A text box that has just lost the focus writes its value first, into the address that is being left.
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    leftBy.set(location.href, link.getAttribute("href"));
    show(address, address === location.href ? history.replaceState : history.pushState);
  }

  // A view opens at its top. After Back, the visitor's place is then found again, once it is drawn.
  const place = new MutationObserver(() => {
    const link = document.querySelector(`a[href="${CSS.escape(leftBy.get(location.href))}"]`);
    if (!link || document.querySelector("[data-stale=true]")) return;
    place.disconnect();
    link.focus();
  });

  function arrive({ isTrusted: byBackOrForward }) {
    viewStart.scrollIntoView({ block: "end" });
    viewStart.focus({ preventScroll: true });
    place.disconnect();
    if (byBackOrForward && leftBy.has(location.href)) {
      place.observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-stale"] });
    }
  }

  viewStart.tabIndex = -1;
  const mounted = new AbortController();
  document.addEventListener("click", follow, { capture: true, signal: mounted.signal });
  addEventListener("popstate", arrive, { signal: mounted.signal });
  return () => mounted.abort();
}

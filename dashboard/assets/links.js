// Follows the page's own links, which start with "./", in place. Streamlit would open each in a new tab.
// The address changes first, as it does on Back, and Streamlit then draws what it names.

function show(address, record) {
  record.call(history, null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

export default function ({ data: withTracker, parentElement: viewStart }) {
  // In an address typed by hand, a browser takes the tracker's "#123" for an anchor.
  const escaped = location.href.replace(/([?&]tracker=[^&#]+)#(?=\d)/, "$1%23");
  if (escaped !== location.href) show(escaped, history.replaceState);
  else if (withTracker && !new URLSearchParams(location.search).get("tracker")) {
    show(withTracker, history.replaceState);
  }

  function follow(event) {
    const link = event.target.closest('a[href^="./"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    show(link.href, link.href === location.href ? history.replaceState : history.pushState);
    viewStart.scrollIntoView({ block: "end" });
    viewStart.focus({ preventScroll: true });
  }

  viewStart.tabIndex = -1;
  document.addEventListener("click", follow, true);
  return () => document.removeEventListener("click", follow, true);
}

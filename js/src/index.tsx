import "./ui/tokens.css";
import "./ui/base.css";
import "./ui";
import { render } from "preact";
import { Connection, type Model } from "./bridge/connection";
import { flushEdit } from "./bridge/useEcho";
import { App } from "./shell/App";
import { keepFocusInside } from "./shell/keepFocus";
import { ignoreStrayClicks } from "./shell/secondClick";

function mount({ model, el }: { model: Model; el: HTMLElement }) {
  const host = el.appendChild(document.createElement("div"));
  host.className = "composite-widget";
  // Keys pressed in the widget are not notebook shortcuts: `d d` would delete its own cell.
  host.dataset.lmSuppressShortcuts = "true";
  for (const type of ["keydown", "keypress", "keyup"]) {
    host.addEventListener(type, (event) => event.stopPropagation());
  }
  host.dataset.jpSuppressContextMenu = "true";
  for (const type of ["click", "focusout"]) host.addEventListener(type, flushEdit, true);
  host.addEventListener("keydown", (event) => event.key === "Enter" && flushEdit(), true);
  const root = host.attachShadow({ mode: "open" });
  const releaseFocus = keepFocusInside(root);
  ignoreStrayClicks(root);
  const connection = new Connection(model);
  render(
    <>
      <style>{STYLES}</style>
      <App connection={connection} host={host} />
    </>,
    root,
  );
  return () => {
    releaseFocus();
    render(null, root);
    connection.close();
    host.remove();
  };
}

export default { render: mount };

// A button that copies a text. A code block's own shows only under a mouse.

export default function ({ data: { label, text }, parentElement }) {
  const button = parentElement.querySelector("button");
  button.textContent = label;
  button.onblur = () => (button.textContent = label);
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "The browser refused. Select the text to copy it";
    }
  };
}

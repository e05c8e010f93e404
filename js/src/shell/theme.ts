import { createContext } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import type { Theme } from "../bridge";

export const ThemeContext = createContext<Theme>("light");

export function useTheme(): Theme {
  return useContext(ThemeContext);
}

/** Hosts mark their theme in different ways, but a dark one always has light text. */
function themeOfText(color: string): Theme {
  // Painted, because a computed colour can be in any of CSS's notations.
  const pixel = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  if (!pixel) return "light";
  pixel.fillStyle = color;
  pixel.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0] = pixel.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "dark" : "light";
}

export function useHostTheme(host: HTMLElement): Theme {
  const [theme, setTheme] = useState<Theme>("light");
  useLayoutEffect(() => {
    const update = () => setTheme(themeOfText(getComputedStyle(host).color));
    const switches = new MutationObserver(update);
    for (const element of [document.documentElement, document.body]) {
      switches.observe(element, { attributes: true });
    }
    // A view is rendered before it is in the page, and has no colour until then.
    const arrival = new ResizeObserver(update);
    arrival.observe(host);
    update();
    return () => {
      switches.disconnect();
      arrival.disconnect();
    };
  }, [host]);
  return theme;
}

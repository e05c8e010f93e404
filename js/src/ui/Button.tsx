import type { ComponentChildren, ComponentProps } from "preact";
import { Icon, type IconName } from "./Icon";

type Props = Omit<ComponentProps<"button">, "children" | "icon"> & {
  variant?: "primary" | "plain" | "quiet" | "danger";
  small?: boolean;
  icon?: IconName;
  /** Shows a spinner and ignores presses. Unlike `disabled`, the button keeps its focus. */
  busy?: boolean;
  /** Ignores the second click of a double click, which may land on the next item's button. */
  once?: boolean;
  children?: ComponentChildren;
};

export function Button({
  variant = "plain",
  small,
  icon,
  busy,
  once = variant === "danger",
  children,
  onClick,
  ...rest
}: Props) {
  const classes = ["button", variant, small && "compact", !children && "icon-only"];
  return (
    <button
      type="button"
      class={classes.filter(Boolean).join(" ")}
      aria-disabled={busy || undefined}
      onClick={(event) => {
        if (!busy && !(once && event.detail > 1)) onClick?.(event);
      }}
      {...rest}
    >
      {busy ? <span class="spinner" /> : icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

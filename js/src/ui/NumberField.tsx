import { useState } from "preact/hooks";
import { type OnChange, useEcho } from "../bridge";
import { Field, type FieldProps } from "./Field";

/** What is not a number is passed on as text, so that Python can say what is wrong with it. */
export type Typed = number | string;

const DECIMAL = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i;

export function parseTyped(text: string): Typed {
  if (text.trim() === "") return "";
  return DECIMAL.test(text) && Number.isFinite(Number(text)) ? Number(text) : text;
}

interface Props extends FieldProps {
  value: Typed;
  onChange: OnChange<Typed>;
  min?: number;
  max?: number;
  step?: number;
  placeholder?: string;
  /** The accessible name of a slider to show beside the field. */
  slider?: string;
}

export function NumberField({
  value,
  onChange,
  min,
  max,
  step,
  placeholder,
  slider,
  ...field
}: Props) {
  const [current, setCurrent] = useEcho(value, onChange);
  // "2.0" stays as typed for as long as it means the current value.
  const [typed, setTyped] = useState("");
  function onInput(event: Event) {
    const text = (event.target as HTMLInputElement).value;
    setTyped(text);
    setCurrent(parseTyped(text));
  }
  function onKeyDown(event: KeyboardEvent) {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction || isText) return;
    event.preventDefault();
    const next = Number((Number(current) + direction * (step ?? 1)).toFixed(10));
    setCurrent(Math.min(max ?? Infinity, Math.max(min ?? -Infinity, next)));
  }
  const isText = typeof current === "string" && current !== "";
  const filled = (100 * ((Number(current) || 0) - (min ?? 0))) / ((max ?? 100) - (min ?? 0));
  return (
    <Field
      {...field}
      error={field.error || (isText ? "Enter one number, such as 5 or 0.5." : null)}
    >
      {(control) => (
        <div class="number-field">
          {/* The browser's own number input hands over "1-5" as if it were empty. */}
          <input
            {...control}
            class="input number"
            type="text"
            role="spinbutton"
            inputMode="decimal"
            autocomplete="off"
            aria-valuemin={min}
            aria-valuemax={max}
            aria-valuenow={typeof current === "number" ? current : undefined}
            onInput={onInput}
            onKeyDown={onKeyDown}
            placeholder={placeholder}
            value={parseTyped(typed) === current ? typed : current}
          />
          {slider && (
            <input
              min={min}
              max={max}
              step={step ?? "any"}
              onInput={onInput}
              class="slider"
              style={{ "--filled": `${filled}%` }}
              type="range"
              aria-label={slider}
              value={Number(current) || 0}
            />
          )}
        </div>
      )}
    </Field>
  );
}

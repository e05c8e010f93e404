import type { OnChange } from "../bridge";
import { Field, type FieldProps } from "./Field";
import { NumberField, type Typed } from "./NumberField";

/** What Python holds for a choice that says the judge does not apply. */
const NOT_APPLICABLE = "not_applicable";

interface Props extends FieldProps {
  /** The choice, for the checkbox's accessible name. */
  of: string;
  value: Typed;
  /** The score that stands while `value` is empty. */
  fallback?: unknown;
  onChange: OnChange<Typed>;
}

/** A choice's score from 0 to 1, and a checkbox that makes it not applicable instead. */
export function ChoiceScore({ of, value, fallback = "", onChange, ...field }: Props) {
  const isLeftOut = (value === "" ? fallback : value) === NOT_APPLICABLE;
  return (
    <>
      {isLeftOut ? (
        <Field {...field}>
          {(control) => <input {...control} class="input" disabled value="–" />}
        </Field>
      ) : (
        <NumberField
          {...field}
          min={0}
          max={1}
          placeholder={String(fallback)}
          value={value}
          onChange={onChange}
        />
      )}
      <label
        class="choice-left-out"
        title="A row with this choice is left out of the judge's rates."
      >
        <input
          type="checkbox"
          aria-label={`${of} is not applicable`}
          checked={isLeftOut}
          onChange={() => onChange(isLeftOut ? 0.5 : NOT_APPLICABLE)}
        />
        N/A
      </label>
    </>
  );
}

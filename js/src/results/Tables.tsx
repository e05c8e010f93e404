import type { ShownTable } from "../bridge";

function NumberTable({ table }: { table: ShownTable }) {
  const side = (at: number) => (at < table.text_columns ? "results-words" : "results-right number");
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class="results-scroll" tabIndex={0}>
      <table class="results-table">
        {table.title && <caption class="label">{table.title}</caption>}
        <thead>
          <tr>
            {table.header.map((name, at) => (
              <th key={at} scope="col" class={side(at)}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.rows.map((cells, line) => (
            <tr key={line}>
              {cells.map((cell, at) => (
                <td key={at} class={side(at)}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Tables({ tables }: { tables: ShownTable[] }) {
  return (
    <>
      {tables.map((table, at) => (
        <NumberTable key={at} table={table} />
      ))}
    </>
  );
}

import type { ShownTable } from "../bridge";

export const side = (column: number, textColumns: number) =>
  column < textColumns ? "results-words" : "results-right number";

export function Head({ header, textColumns }: { header: string[]; textColumns: number }) {
  return (
    <thead>
      <tr>
        {header.map((name, at) => (
          <th key={at} scope="col" class={side(at, textColumns)}>
            {name}
          </th>
        ))}
      </tr>
    </thead>
  );
}

function NumberTable({ table }: { table: ShownTable }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class="results-scroll" tabIndex={0}>
      <table class="results-table">
        {table.title && <caption class="label">{table.title}</caption>}
        <Head header={table.header} textColumns={table.text_columns} />
        <tbody>
          {table.rows.map((cells, line) => (
            <tr key={line}>
              {cells.map((cell, at) => (
                <td key={at} class={side(at, table.text_columns)}>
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

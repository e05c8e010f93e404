import { Button } from "../ui";

interface Props {
  what: string;
  disabled?: boolean;
  onClick: () => unknown;
}

export function RemoveButton({ what, ...button }: Props) {
  const name = `Delete ${what}`;
  return <Button once variant="quiet" icon="close" aria-label={name} title={name} {...button} />;
}

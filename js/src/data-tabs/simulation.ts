/** The message of the fault at this field, if that is where it is. */
export type FaultAt = (field: string) => string | undefined;

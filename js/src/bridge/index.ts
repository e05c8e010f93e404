export { type Call, type Method, type Params, RequestError } from "./connection";
export type * from "./protocol";
export { type OnChange, useEcho } from "./useEcho";
export { usePoll } from "./usePoll";
export { type Query, useQuery } from "./useQuery";
export { useAction, useRequest, useSend } from "./useRequest";
export { useSlice } from "./useSlice";

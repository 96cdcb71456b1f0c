/** The smallest turn, in radians anticlockwise, that leads from one heading to another. */
export function shortTurn(from: number, to: number): number {
  return Math.atan2(Math.sin(to - from), Math.cos(to - from));
}

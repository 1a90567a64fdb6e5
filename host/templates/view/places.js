// Views that are worth a visit. Each span is for the picture's shorter side.

/** @type {Record<string, { center: string, span: number, julia?: string }>} */
export const PLACES = {
  "Seahorse valley": { center: "-0.7453,0.1127", span: 0.0065 },
  "Elephant valley": { center: "0.2855,0.0125", span: 0.012 },
  "Triple spiral": { center: "-0.0885,0.6547", span: 0.004 },
  "A small copy": { center: "-1.7625,0", span: 0.055 },
  Lightning: { center: "-0.1011,0.9563", span: 0.012 },
  "Past f32's reach": { center: "-0.743643135,0.131825963", span: 0.000012 },
  "Past f64's reach": { center: "0,1", span: 1e-30 },
  "Douady's rabbit": { center: "0,0", span: 2.5, julia: "-0.1226,0.7449" },
  "Julia spirals": { center: "0,0", span: 2.2, julia: "-0.8,0.156" },
};

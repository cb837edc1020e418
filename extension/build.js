// `pillion install` puts the name of its build here.
export const BUILD = "unnamed";

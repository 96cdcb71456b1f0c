"""What GeoJSON and CityJSON share: layers of tagged shapes, placed on earth and sketched."""

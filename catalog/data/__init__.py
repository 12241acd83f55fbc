"""Sources once they are open: layers of polygons, points and pixels, and tables joined to them."""

"""Tutorial courses on scripted deals."""

// Lets the layer build until its first source lands.

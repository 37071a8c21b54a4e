# For PyMOL: a helix as a cartoon, sticks, spheres and a translucent surface, drawn by OpenGL to peptide.png
fab ACDEFGHIKLMNPQRSTVWY, peptide, ss=1
dss
as cartoon
show sticks, resi 1-7
show spheres, resi 8-10
show surface, resi 14-20
set transparency, 0.4
label name CA and resi 4, resn
spectrum count
orient
draw 480, 360
png peptide.png
quit

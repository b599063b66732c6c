# Answers false to each line that matches the pattern, and true to the others.
LC_ALL=C
if [ "$1" = not-utf8 ]; then set -- "*$(printf '\377')*"; fi
while IFS= read -r line; do
  case $line in $1) echo false ;; *) echo true ;; esac
done

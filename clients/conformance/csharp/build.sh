#!/bin/sh
# Builds the C# driver into the folder $1.
set -eu
here=$(dirname "$0")
runtime=$here/../../unity/Runtime
mcs -warnaserror -optimize -out:"$1/driver.exe" \
  "$runtime"/Wire/*.cs "$runtime"/gen/*.cs "$runtime"/Core/*.cs "$runtime"/Transports/*.cs \
  "$here"/shared/*.cs "$here"/driver/*.cs
printf '#!/bin/sh\nexec mono "$0.exe"\n' >"$1/driver"
chmod +x "$1/driver"

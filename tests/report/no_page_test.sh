# A build made without Node.js has no page. It refuses --format html before it reads the program.
source "$(dirname "$0")/../script.sh"

mkdir -p prefix/share/gputwin/headers
cp "$gputwin" prefix/gputwin
echo 'does not compile' >broken.cu
echo 'an earlier report' >report.html
expect 3 '--format html is not in this build.*Node\.js' prefix/gputwin profile broken.cu --format html --report report.html
expect 0 'an earlier report' cat report.html

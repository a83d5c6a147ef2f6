// The toolkit declares its handling of exceptions here. The stand-in lacks those calls.
#pragma once

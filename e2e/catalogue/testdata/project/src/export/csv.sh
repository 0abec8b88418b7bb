echo "id,item"
echo "1,tea"
